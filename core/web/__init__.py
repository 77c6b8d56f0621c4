"""Routes, figures and the widgets that pages share."""

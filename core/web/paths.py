from pathlib import Path

PACKAGE = Path(__file__).parents[1]
# The wheel carries app.py, pages/ and assets/ inside the package; a checkout has them beside it.
APP_FOLDER = PACKAGE if (PACKAGE / "app.py").exists() else PACKAGE.parent
ASSETS = APP_FOLDER / "assets"

"""Okabe and Ito's colours for the colour-blind, then some of Tol's. All read on light and dark."""

PALETTE = [
    "#e69f00",
    "#56b4e9",
    "#009e73",
    "#d55e00",
    "#cc79a7",
    "#0072b2",
    "#bbaa22",
    "#44aa99",
    "#aa4499",
    "#999999",
]
DOMAINS = {"real": PALETTE[0], "synthetic": PALETTE[5]}

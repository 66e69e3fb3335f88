"""Reading reference managers' exports, and Zotero's data folder."""

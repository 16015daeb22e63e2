"""Selling one listed item: prices in text, the tracker, the menu and the rules."""

"""`pupitre demo`: a small real project, and the script that plays its mission when there is no key."""

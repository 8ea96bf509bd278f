"""The embedded store keeps manifests in one SQLite file and templates in a folder, and has one token."""

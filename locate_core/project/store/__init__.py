"""The SQLite file: its schema, transactions, undoable edits and migrations."""

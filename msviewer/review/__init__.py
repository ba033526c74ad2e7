"""What the reader decided about a scan's lesions, with undo and storage. `editor.Editor` is the way in."""

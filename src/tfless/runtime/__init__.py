"""The public Graph, Session, Model and Signature."""

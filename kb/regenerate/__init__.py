"""Making the tables in `data/` anew. Nothing else imports this; see docs/data.md."""

"""The papers' experiments: data sets, protocols, tables and charts."""

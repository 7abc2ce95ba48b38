"""Results in, documents out. Each format has its own module, so that a run imports only what it writes."""

"""Back-off n-gram models, which are estimated once: `unigram` and `ngram`."""

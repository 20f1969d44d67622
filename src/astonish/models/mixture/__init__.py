"""Count models that mix many contexts and scopes, and can learn and forget: `cache`, `mix` and `tree`."""

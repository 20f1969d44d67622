"""Keeping the preprocessor's constructs from the C and C++ grammars, which cannot follow them."""

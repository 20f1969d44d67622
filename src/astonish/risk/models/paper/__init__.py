"""The defect predictor of Pârțachi and Sugiyama: a random forest on embeddings of changed functions."""

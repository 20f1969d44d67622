"""Train a scikit-learn model on `mine`'s features without the future: python defect_prediction.py REPO

It uses the folds of `astonish evaluate`. The model of lines added gives the AUC of that command's baseline
`largest-first`. Its `kamei` starts from weights that other projects taught, and so differs a little.
"""

import sys

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import astonish

KAMEI = ["ns", "nd", "nf", "entropy", "la", "ld", "lt", "fix", "ndev", "age", "nuc", "exp", "rexp", "sexp"]

commits = astonish.mine(sys.argv[1]).to_pandas("features")
model = make_pipeline(StandardScaler(), LogisticRegression())
for name, columns in {"lines added": ["lines_added"], "Kamei's measures": KAMEI}.items():
    aucs = []
    for _, tested in TimeSeriesSplit(5, test_size=len(commits) // 10).split(commits):
        test = commits.iloc[tested]
        now = test.commit_time.iloc[0]
        past = commits[commits.landed_at < now]
        # Not `is_buggy`: a commit whose fix was still to come looked clean at the time.
        was_buggy = past.label_known_at < now
        if was_buggy.any() and test.is_buggy.any():
            model.fit(np.log1p(past[columns]), was_buggy)
            aucs.append(roc_auc_score(test.is_buggy, model.predict_proba(np.log1p(test[columns]))[:, 1]))
    print(f"Mean AUC over {len(aucs)} folds, from {name}: {np.mean(aucs):.3f}")

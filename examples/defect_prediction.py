"""Train a scikit-learn model on `mine`'s features without the future: python defect_prediction.py REPO

It uses the folds of `astonish evaluate`, and so can be held against that command's rows.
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
model = make_pipeline(StandardScaler(), LogisticRegression(C=0.01))
for _, tested in TimeSeriesSplit(5, test_size=len(commits) // 10).split(commits):
    now = commits.commit_time[tested[0]]
    past = commits[commits.landed_at < now]
    # Not `is_buggy`: a commit whose fix was still to come looked clean at the time.
    model.fit(np.log1p(past[KAMEI]), past.label_known_at < now)
    commits.loc[tested, "risk"] = model.predict_proba(np.log1p(commits.loc[tested, KAMEI]))[:, 1]

tested = commits.dropna(subset="risk")
print(f"AUC of Kamei's measures: {roc_auc_score(tested.is_buggy, tested.risk):.3f}")
print(f"AUC of largest first: {roc_auc_score(tested.is_buggy, tested.lines_added):.3f}")

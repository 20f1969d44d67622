"""The figures of Pârțachi and Sugiyama, "Bringing Structure to Naturalness: On the Naturalness of ASTs"."""

# Functions and vocabulary; then the least, median and greatest tree size, tree depth and sequence size.
TABLE_1 = {
    "go": (234890, 398371, 44, 149.5, 396303, 7, 18, 124, 20, 52, 130888),
    "java": (469219, 1077875, 55, 328, 477296, 10, 55, 979, 20, 65, 68278),
    "javascript": (63386, 213481, 45, 199, 1581457, 12, 25, 419, 24, 87, 630581),
    "python": (433184, 2649581, 64, 490, 151608, 25, 59, 253, 26, 88, 28488),
    "ruby": (1865, 8517, 22, 140, 1143, 9, 34, 113, 7, 31, 283),
}

# Bits of Rahman et al.'s n-gram model on the next token, and of the paper's TreeLSTM.
TABLE_2 = {"java": (8.0, 13.1), "javascript": (7.0, 11.5), "python": (9.5, 14.0), "ruby": (9.0, 8.5)}

LEAST_ZIPF_R2 = 0.86
WILCOXON_P = "< 0.001"

# For each fold: classes, ASTs and defects, each for training and then for testing.
TABLE_3 = {
    "commons-lang": [
        (2.21, 1.63, 1008, 744, 18, 45),
        (1.92, 2.63, 1752, 1201, 63, 44),
        (2.16, 2.22, 2953, 1013, 107, 62),
        (2.17, 2.38, 3966, 1087, 169, 108),
        (2.22, 2.32, 5053, 1059, 277, 122),
        (2.13, 2.24, 14732, 5104, 634, 381),
    ],
    "commons-math": [
        (5.16, 6.31, 4500, 5480, 22, 148),
        (5.74, 2.61, 9980, 2263, 170, 76),
        (4.69, 2.74, 12243, 2380, 246, 72),
        (4.21, 3.51, 14623, 3051, 318, 228),
        (4.07, 4.43, 17674, 3844, 546, 231),
        (4.77, 3.92, 59020, 17018, 1302, 755),
    ],
}

# For each fold and then overall: balanced accuracy, precision, recall, F1 and MCC.
TABLE_4 = {
    ("commons-lang", "paper"): [
        (0.523, 0.250, 0.068, 0.107, 0.085),
        (0.535, 0.182, 0.136, 0.156, 0.081),
        (0.539, 0.217, 0.169, 0.190, 0.088),
        (0.533, 0.340, 0.167, 0.223, 0.087),
        (0.651, 0.465, 0.532, 0.496, 0.291),
        (0.556, 0.291, 0.216, 0.236, 0.198),
    ],
    ("commons-lang", "paper-enn"): [
        (0.586, 0.189, 0.318, 0.237, 0.138),
        (0.546, 0.123, 0.386, 0.187, 0.059),
        (0.575, 0.174, 0.508, 0.259, 0.104),
        (0.580, 0.323, 0.463, 0.380, 0.144),
        (0.607, 0.336, 0.831, 0.478, 0.204),
        (0.578, 0.228, 0.501, 0.308, 0.178),
    ],
    ("commons-math", "paper"): [
        (0.548, 0.328, 0.164, 0.219, 0.131),
        (0.611, 0.158, 0.481, 0.238, 0.143),
        (0.581, 0.144, 0.384, 0.209, 0.108),
        (0.632, 0.490, 0.432, 0.459, 0.277),
        (0.641, 0.412, 0.614, 0.493, 0.257),
        (0.603, 0.306, 0.415, 0.324, 0.203),
    ],
    ("commons-math", "paper-enn"): [
        (0.582, 0.277, 0.342, 0.306, 0.152),
        (0.638, 0.134, 0.802, 0.230, 0.161),
        (0.607, 0.121, 0.730, 0.208, 0.122),
        (0.655, 0.376, 0.806, 0.513, 0.279),
        (0.593, 0.325, 0.871, 0.473, 0.189),
        (0.615, 0.246, 0.710, 0.346, 0.196),
    ],
}


def project_named(folder: str) -> str | None:
    """Which of the paper's two projects a clone's folder is named after, if either."""
    name = folder.lower().replace("_", "-")
    return next(
        (project for project in TABLE_3 if project in name or name == project.partition("-")[2]), None
    )

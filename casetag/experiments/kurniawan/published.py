"""The figures of arXiv 1809.03391, and the values that its authors tuned on each fold's dev set."""

SOURCE = "Kurniawan and Aji"

TABLE1 = {"idn-ff": 97.25, "idn-ff-crf": 97.46, "idn-bilstm": 97.57, "idn-bilstm-crf": 97.60}
TABLE2 = {"majority": 9.39, "memo": 90.62, "id-rules": 85.77, "crfsuite": 96.22, "idn-bilstm-crf": 97.47}
TABLE2_STD = {"majority": 0.21, "memo": 0.82, "id-rules": 0.22, "crfsuite": 0.22, "idn-bilstm-crf": 0.11}
TABLE3 = {"words": 96.06, "+ characters": 97.42, "+ prefixes": 97.50, "+ suffixes": 97.60}

#: For folds 1 to 5, from the authors' repository.
TUNED_NEURAL = {
    "dropout": (0.257, 0.227, 0.313, 0.337, 0.218),
    "learning_rate": (0.00482, 0.00633, 0.00523, 0.00100, 0.00182),
    "filter_width": (5, 3, 3, 3, 3),
}
TUNED_CRFSUITE = {
    "crfsuite_l2": (0.002308, 0.117544, 0.004449, 0.262368, 0.186025),
    "crfsuite_window": (0, 0, 0, 1, 1),
}

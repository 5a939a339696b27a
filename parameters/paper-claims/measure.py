"""Write cells.csv: real measurements of small classifiers on scikit-learn's bundled digits, over ten seeds.

The images are the UCI Optical Recognition of Handwritten Digits test set (Alpaydin and Kaynak, 1998). Each seed draws
its own split, 20% for training, which all arms share. Needs scikit-learn, which sapkit does not; made with 1.9.1.
"""

import csv
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier

SEEDS = 10


def shifted(images, labels):
    """Each image, and its copies moved by one pixel in each direction."""
    padded = np.pad(images.reshape(-1, 8, 8), ((0, 0), (1, 1), (1, 1)))
    copies = [padded[:, y : y + 8, x : x + 8].reshape(-1, 64) for y, x in ((1, 1), (0, 1), (2, 1), (1, 0), (1, 2))]
    return np.concatenate(copies), np.tile(labels, len(copies))


def network(seed, width=128, decay=0.01):
    return MLPClassifier([width], alpha=decay, learning_rate_init=0.005, tol=1e-3, max_iter=500, random_state=seed)


# Arm: the model for a seed, whether it trains on shifted copies, what the pixels are divided by, and its seeds.
ARMS = {
    "full": (network, True, 16, SEEDS),
    "logistic": (lambda seed: LogisticRegression(C=10, max_iter=2000), False, 16, SEEDS),
    "forest": (lambda seed: RandomForestClassifier(200, random_state=seed), False, 16, SEEDS),
    "no_shifts": (network, False, 16, SEEDS),
    "no_scaling": (network, True, 1, SEEDS),
    "no_decay": (lambda seed: network(seed, decay=0), True, 16, SEEDS),
    "half_width": (lambda seed: network(seed, width=64), True, 16, SEEDS),
    "wide": (lambda seed: network(seed, width=1024), True, 16, 1),
}

images, labels = load_digits(return_X_y=True)
with Path(__file__).with_name("cells.csv").open("w", newline="") as file:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["arm", "seed", "accuracy", "log_loss"])
    for arm, (make, shifts, scale, seeds) in ARMS.items():
        for seed in range(seeds):
            split = train_test_split(images / scale, labels, train_size=0.2, stratify=labels, random_state=seed)
            train, test, train_labels, test_labels = split
            model = make(seed).fit(*(shifted(train, train_labels) if shifts else (train, train_labels)))
            of_truth = model.predict_proba(test)[np.arange(len(test)), test_labels]
            loss = -np.log(of_truth.clip(1e-15)).mean()
            writer.writerow([arm, seed, f"{100 * model.score(test, test_labels):.4f}", f"{loss:.5f}"])

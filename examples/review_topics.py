"""Group reviews, or search results, by topic. Cosine distance compares their words, not their length."""

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from segmentr.core import cluster

# Made up for this example: five each on delivery, the battery and refunds.
REVIEWS = [
    "Delivery took nine days and the courier left the parcel in the rain",
    "Fast delivery, friendly courier",
    "The parcel arrived late and the box was crushed",
    "Tracking said delivered, but the courier still had my parcel",
    "Late delivery again, and no tracking",
    "The battery lasts two days on one charge",
    "Battery drains overnight",
    "Takes hours to charge and the charger gets hot",
    "After a month the battery will not hold a charge at all",
    "Great battery life, although the charger cable is short",
    "Still waiting for my refund, support never answers",
    "Support approved the return and the refund came the same week",
    "Returns are a nightmare: three emails to support and no money back",
    "Got my money back without a fuss, quick refund",
    "They refused a refund because the return label had expired",
]


def topics(texts, n_topics):
    """Each text with its topic, named by the topic's three weightiest words."""
    vectoriser = TfidfVectorizer(stop_words="english", min_df=2, max_features=2000)
    weights = pd.DataFrame(
        vectoriser.fit_transform(texts).toarray(), columns=vectoriser.get_feature_names_out()
    )
    labels = cluster(weights, "average", n_topics, distance="cosine").labels
    names = weights.groupby(labels).mean().apply(lambda words: ", ".join(words.nlargest(3).index), axis=1)
    return pd.DataFrame({"topic": names[labels].to_numpy(), "text": texts})


if __name__ == "__main__":
    print(topics(REVIEWS, 3).to_string(index=False))

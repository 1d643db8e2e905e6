"""Group the ways in which people write one Chinese address, and give each group a standard form.

    python examples/chinese_addresses.py [ccks2021_part1.jsonl.gz]

With the CCKS 2021 address relevance file, it measures how often the nearest candidate is the same address.
"""

import re
import sys
import unicodedata
from itertools import pairwise

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from segmentr.core import cluster, distance_matrix

# Made up for this example: three addresses, two of them next door to each other.
ADDRESSES = [
    "浙江省杭州市西湖区文三路90号翠苑新村3栋",
    "文三路90号翠苑新村三号楼",
    "西湖区文三路９０号翠苑新村3幢",
    "杭州市文三路90号翠苑新村12栋",
    "文三路90号翠苑新村12号楼",
    "上海市徐汇区漕溪北路331号海棠大厦A座",
    "漕溪北路331号海棠大厦a栋",
    "南丹路与漕溪北路交叉口北100米海棠大厦A座",
]

DIGITS = str.maketrans("〇一二三四五六七八九", "0123456789")
# People leave out the province, city and district at will. A 小区 or 园区 is no district.
REGION = re.compile(r"^(.{2,3}省)?(.{2,3}市)?(.{1,3}(?<![小社园业校景东西南北\d])[区县])?(?=.{3})")
DIRECTIONS = re.compile(r"^.*\d+米(?=.{2})")
UNIT = re.compile(r"[\da-z]+[栋期区号弄]")
ENTRANCE = re.compile(r"[东西南北\d]+号?门|停车场")


def tokens(address):
    """Characters and their pairs. What tells neighbours apart is repeated, so that it weighs more."""
    text = re.sub("号楼|幢|座", "栋", unicodedata.normalize("NFKC", address).lower().translate(DIGITS))
    text = DIRECTIONS.sub("", REGION.sub("", text))
    pieces = re.findall(r"\d+|\w", text)
    pairs = [first + second for first, second in pairwise(pieces)]
    # An address runs from the general to the particular, so its end matters most.
    return pieces + pairs + pieces[-3:] + pairs[-3:] + UNIT.findall(text) + 2 * ENTRANCE.findall(text)


def standardise(addresses, height=0.4):
    """Each address with the fullest form in its group. A higher `height` merges more.

    For many thousands of addresses, call it on one district or street at a time.
    """
    vectors = TfidfVectorizer(analyzer=tokens).fit_transform(addresses).toarray()
    groups = cluster(vectors, "average", distance="cosine", height=height).labels
    table = pd.DataFrame({"address": addresses, "group": groups})
    fullest = table.groupby("group")["address"].transform(lambda forms: max(forms, key=completeness))
    return table.assign(standard=fullest)


def completeness(address):
    """The form that names most of its region is the fullest; then the longest."""
    return len(address) - len(REGION.sub("", address)), len(address)


def same_address_first(path):
    """For each query that has an exact match among its candidates, whether that one is the nearest."""
    queries = pd.read_json(path, lines=True)
    cases = [
        (
            [query, *(each["text"] for each in candidates)],
            [each["label"] == "完全匹配" for each in candidates],
        )
        for query, candidates in zip(queries["query"], queries["candidate"], strict=True)
    ]
    vectoriser = TfidfVectorizer(analyzer=tokens).fit([text for texts, _ in cases for text in texts])
    hits = []
    for texts, is_same in cases:
        if any(is_same):
            vectors = vectoriser.transform(texts)
            apart = distance_matrix(vectors[:, np.unique(vectors.indices)].toarray(), "cosine")
            hits.append(is_same[apart[0, 1:].argmin()])
    return np.array(hits)


if __name__ == "__main__":
    print(standardise(ADDRESSES).to_string(index=False))
    if sys.argv[1:]:
        hits = same_address_first(sys.argv[1])
        # The rules above were worked out on the even-numbered queries.
        print(
            f"Same address first: {hits.mean():.1%} of {len(hits)}; {hits[1::2].mean():.1%} of the held-out "
            "half"
        )

"""Rebuild the table of word embeddings. It takes about ten minutes on one core.

pip install sentence-transformers wordfreq
python scripts/build_embeddings.py
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.decomposition import PCA

from mailtailor.features.embeddings import EMBEDDINGS_FILE, Embeddings
from mailtailor.features.hashing import hash_words
from mailtailor.features.words import tokenize

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DIMENSIONS = 96
WORDS_PER_LANGUAGE = {
    40_000: "en",
    12_000: "es pt fr de ru",
    8_000: "it nl pl tr zh ja ko",
    3_000: "cs sv uk ar id vi ro el he hu fi da nb hi fa bg ca",
}


def common_words() -> dict[str, float]:
    """Each with its frequency by Zipf's law, in the language where it is commonest."""
    from wordfreq import top_n_list

    words: dict[str, float] = {}
    for count, languages in WORDS_PER_LANGUAGE.items():
        for language in languages.split():
            for rank, word in enumerate(top_n_list(language, count)):
                if word.isalpha() or language == "hi":  # whose vowel signs are no letters
                    words[word] = max(words.get(word, 0), 1 / (rank + 10))
    return words


def encode(words: list[str]) -> NDArray[np.float32]:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(MODEL, device="cpu").bfloat16()
    return model.encode(words, batch_size=256, convert_to_tensor=True).float().numpy()


def table_of(words: dict[str, float], vectors: NDArray[np.float32]) -> Embeddings:
    """A feature has the mean of the words that give it: several give one pair of CJK characters."""
    hashes = [hash_words(tokenize(word))[1] for word in words]
    sizes = np.array([len(each) for each in hashes])
    word = np.arange(len(words)).repeat(sizes)
    features, feature = np.unique(np.concatenate(hashes), return_inverse=True)
    shares = csr_array((np.array([*words.values()])[word] / sizes[word], (feature, word)))
    means = (shares @ vectors / shares.sum(axis=1)[:, None]).astype(np.float32)

    pca = PCA(DIMENSIONS, svd_solver="covariance_eigh")
    # Half whitened, so that the first few directions don't drown the rest.
    reduced = pca.fit_transform(means) / pca.explained_variance_**0.25
    return Embeddings.of(features, reduced / np.sqrt((reduced**2).sum(axis=1).mean()))


if __name__ == "__main__":
    words = common_words()
    table = table_of(words, encode(list(words)))
    with Path(str(EMBEDDINGS_FILE)).open("wb") as file:
        table.write(file)

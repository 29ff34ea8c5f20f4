"""Build a history's index anew, moving it to another model or to newer masks if need be."""

from ticketknn.features.embedding import Embedder
from ticketknn.index.indexer import Indexer, Prepared
from ticketknn.ingest.saving import Vectorizer, adopt, width_of
from ticketknn.results import Progress
from ticketknn.store.local import LocalStore
from ticketknn.store.tables import Stored
from ticketknn.store.writer import writing


def reindex(store: LocalStore, indexer: Indexer, embedder: Embedder, progress: Progress) -> None:
    """Make the embedder the history's own. The old vectors serve until the last step."""
    primary, recipe = store.primary(), embedder.recipe
    old_recipe = primary.settings().get("recipe", recipe)
    is_same_model = old_recipe.partition("/")[2] == embedder.model.fingerprint
    width = width_of(embedder)

    def embed(page: list[Stored]) -> Prepared:
        """Give the page the vectors that it lacks. Only text that has changed is embedded."""
        vectors = primary.vectors([number for number, _ in page], recipe)
        missing = {number: ticket for number, ticket in page if number not in vectors}
        vectorizer = Vectorizer(embedder, primary.vectors(missing, old_recipe).values())
        if missing and (made := vectorizer.vectors(missing)):
            with writing(primary) as writer:
                writer.put_vectors(made, recipe)
            vectors |= made
        return Prepared(vectors, vectorizer.described, width)

    if not is_same_model:  # this may take hours, so others may go on writing meanwhile
        for page in primary.pages():
            embed(page)
            progress(len(page))
    with indexer.locked():
        store.sync()
        index = indexer.rebuilt(recipe, embed, progress if is_same_model else None)
        done = index.head.revision
        while True:  # other machines may have added tickets, and may do so again
            for page in primary.pages(after=done):
                embed(page)
                done = page[-1].number
            with store.writing() as writer:
                if not primary.count_after(done):
                    writer.keep_only_vectors(recipe)
                    adopt(writer, embedder)
                    break
        indexer.publish(index)

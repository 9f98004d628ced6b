"""How far an old store's upgrade has got."""

from hardwon.store.queries import Queries


class UpgradeQueries(Queries):
    def due(self) -> tuple[str, str] | None:
        """The step, which is '' before the first, and its place."""
        return next(iter(self.db.tuples("SELECT step, place FROM upgrade")), None)

    def note(self, due: tuple[str, str] | None) -> None:
        with self.db.transaction():
            self.db.execute("DELETE FROM upgrade")
            self.db.insert("upgrade", [{"step": due[0], "place": due[1]}] if due else [])

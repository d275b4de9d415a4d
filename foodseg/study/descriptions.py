"""What an import's manifests, weights and folder names say about each photo."""

from pathlib import PurePosixPath

from foodseg import names
from foodseg.formats.food_folders import are_food_folders, food_of
from foodseg.formats.food_lists import ListedFood
from foodseg.formats.manifests import Manifest, ManifestEntry, PhotoDetails
from foodseg.formats.sources import Source
from foodseg.formats.study_folders import StudyFiles
from foodseg.formats.weights import Weighed, Weights
from foodseg.nutrition.builtin import builtin_foods


class Descriptions:
    def __init__(
        self,
        given: StudyFiles,
        defaults: PhotoDetails,
        food_folders: bool | None,
        day_first: bool | None,
    ) -> None:
        self._given, self._defaults = given, defaults
        self._manifests = {
            table.path: Manifest(table.read(), str(table.path), day_first)
            for table in given.tables["manifest"].values()
        }
        self._weights = {
            table.path: Weights(table.read(), str(table.path))
            for table in given.tables["weights"].values()
        }
        self._weighed: list[list[Weighed]] = []
        self._entries = [e for each in self._manifests.values() for e in each.entries.values()]
        self._matched: set[ManifestEntry] = set()
        self._unlisted: dict[PurePosixPath, str] = {}
        paths = [photo.path for photo in given.photos]
        if food_folders is None:
            everyday = [food.name for food in builtin_foods()]
            food_folders = not (given.masks or given.json_files) and are_food_folders(
                paths, everyday
            )
        self.folder_foods = _listed([food_of(path) for path in paths if food_folders])
        self.manifest_foods = _listed([food for entry in self._entries for food in entry.foods])

    def of(self, photo: Source) -> tuple[PhotoDetails, list[str]]:
        """Its details, and the foods that it is said to show."""
        foods = [food_of(photo.path)] if self.folder_foods else []
        if table := self._given.table_for(photo, "manifest"):
            if entry := self._manifests[table.path].find(photo.path):
                self._matched.add(entry)
                return entry.details.over(self._defaults), [*foods, *entry.foods]
            self._unlisted[photo.path] = photo.path.name
        return self._defaults, foods

    def weights_of(self, photo: Source) -> list[Weighed]:
        table = self._given.table_for(photo, "weights")
        found = self._weights[table.path].find(photo.path) if table else None
        self._weighed += [found] if found else []
        return found or []

    def unused_weights(self) -> dict[str, list[Weighed]]:
        """By photo, once every photo has been asked about."""
        used = set(map(id, self._weighed))
        tables = (each.by_photo.items() for each in self._weights.values())
        return {photo: rows for table in tables for photo, rows in table if id(rows) not in used}

    def notes(self) -> list[str]:
        """Once every photo has been asked about."""
        absent = [entry.photo for entry in self._entries if entry not in self._matched]
        unread = {name for each in self._manifests.values() for name in each.unread_columns}
        remarks = {
            "In the manifest but not imported": absent,
            "Not in the manifest": list(self._unlisted.values()),
            "Manifest columns that are not read": sorted(unread),
            "Folder names were taken for foods": [food.name for food in self.folder_foods],
        }
        return [f"{what}: {names.some_of(which)}." for what, which in remarks.items() if which]


def _listed(foods: list[str]) -> list[ListedFood]:
    return [ListedFood(names.checked(name, "food's name")) for name in dict.fromkeys(foods) if name]

"""Fetch some of FoodSeg103 (Wu et al., 2021; Apache-2.0) as a study folder."""

import json
from pathlib import Path

from foodseg.errors import FoodsegError
from foodseg.formats.food_lists import classes_csv
from foodseg.progress import Progress
from foodseg.vision.weights import hub_file

HUB_ID = "EduardoPacheco/FoodSeg103"
PHOTOS = 300  # the first of its test set
_TABLE = "data/validation-00000-of-00001.parquet"


def write_foodseg103(folder: Path, progress: Progress) -> None:
    from pyarrow import ArrowException, parquet  # slow to import

    try:
        labels, table = (
            hub_file(HUB_ID, file, "main", progress, "dataset")
            for file in ("id2label.json", _TABLE)
        )
        names = {int(number): name for number, name in json.loads(labels.read_bytes()).items()}
        rows = next(parquet.ParquetFile(table).iter_batches(PHOTOS, columns=["image", "label"]))
        files = {"classes.csv": classes_csv((n, name) for n, name in names.items() if n)}
        for number, row in enumerate(rows.to_pylist(), start=1):
            files[f"photos/{number:03}.jpg"] = row["image"]["bytes"]
            files[f"masks/{number:03}.png"] = row["label"]["bytes"]
    except (ConnectionError, ArrowException, ValueError, KeyError) as error:
        raise FoodsegError(
            f"FoodSeg103 could not be fetched from huggingface.co/datasets/{HUB_ID}; check the "
            "connection, or download it yourself and use `foodseg demo --from FOLDER`."
        ) from error
    for name, data in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(data)

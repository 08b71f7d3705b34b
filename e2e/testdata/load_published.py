"""Opens an unpacked dataset as those who download it do, and prints what each tool finds as JSON."""

import json
import sys
from pathlib import Path

import datasets
import mlcroissant
from cffconvert import Citation

folder = Path(sys.argv[1])
citation = Citation((folder / "CITATION.cff").read_text())
citation.validate()
croissant = mlcroissant.Dataset(folder / "croissant.json")

found = {
    "citation": citation.as_apalike(),
    "title": croissant.metadata.name,
    "default": len(datasets.load_dataset(str(folder), split="train")),
    "hugging_face": {
        name: len(datasets.load_dataset(str(folder), name, split="train"))
        for name in datasets.get_dataset_config_names(str(folder))
    },
    "croissant": {
        records.uuid: sum(1 for _ in croissant.records(records.uuid))
        for records in croissant.metadata.record_sets
    },
}
print(json.dumps(found))

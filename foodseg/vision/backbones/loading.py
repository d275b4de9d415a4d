"""Load a network of the transformers library."""

from pathlib import Path
from typing import Any

import transformers
from safetensors import SafetensorError

from foodseg.vision.weights import damaged

# Each tower is loaded without the other's weights, which transformers would report at length.
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def load_frozen(model_class: Any, folder: Path, **options: Any) -> Any:
    try:
        model, report = model_class.from_pretrained(
            folder, local_files_only=True, use_safetensors=True, output_loading_info=True, **options
        )
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise damaged(folder) from error
    if report["missing_keys"]:  # transformers would fill them with noise
        raise damaged(folder)
    return model.eval().requires_grad_(False)

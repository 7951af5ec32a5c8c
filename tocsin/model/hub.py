"""Files from the Hugging Face hub, or from a folder laid out like one of its repositories."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import transformers
from tokenizers import Tokenizer
from transformers.utils.hub import cached_file

from tocsin.errors import ModelError

T = TypeVar("T")
_MAX_WINDOW_TOKENS = 512

# It would list every layer that a shortened encoder leaves out.
transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]


def _first_line(error: Exception) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".")


@contextmanager
def loading(name: str) -> Iterator[None]:
    try:
        yield
    except ModelError:
        raise
    except Exception as error:  # each weight format has its own
        raise ModelError(f"Could not load the model in {name}: {_first_line(error)}.") from error


def fetch(load: Callable[..., T], name: str, **options: Any) -> T:
    """From a folder or the local cache if it is there, so that only the first use calls the hub."""
    try:
        return load(name, local_files_only=True, trust_remote_code=False, **options)
    except (OSError, ValueError):
        if Path(name).is_dir():
            raise
    try:
        return load(name, trust_remote_code=False, **options)
    except Exception as error:  # the hub client and its HTTP library have no error class in common
        raise ModelError(
            f"Could not download the model {name}. Check its name and the connection to the Hugging Face hub, or copy "
            f"the hub's cache (HF_HOME) from a machine that has the model. The client said: {_first_line(error)}."
        ) from error


def commit(name: str) -> str:
    return Path(str(fetch(cached_file, name, filename="config.json"))).parent.name


def whole_tokenizer(name: str, **options: Any) -> Any:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
    # With its files missing, transformers makes an empty one without complaint.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise OSError("it has no tokenizer. Save one beside the weights with tokenizer.save_pretrained()")
    return tokenizer


def longest_window(config: Any) -> int:
    # RoBERTa-style encoders reserve two positions.
    return min(getattr(config, "max_position_embeddings", 514) - 2, _MAX_WINDOW_TOKENS)


def windowed(tokenizer: Tokenizer, window_tokens: int) -> Tokenizer:
    """Set it to cut a long post into overlapping windows."""
    tokenizer.no_padding()
    tokenizer.enable_truncation(window_tokens, stride=window_tokens // 4)
    return tokenizer

"""Other ways to run the 12-layer encoder on a CPU, each set up as well as its own documentation allows."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from tocsin.model.bundle import DEFAULT_ENCODER
from tocsin.model.int8_backend import Int8Backend
from tocsin.model.network import PooledHeads
from tocsin.model.vino import ov

os.environ["NNCF_CI"] = "1"  # its switch for telemetry
CORES = os.cpu_count()


class Peers:
    def __init__(self, scratch, calibration):
        self._scratch, self._calibration = scratch, calibration
        self._tokenizer = AutoTokenizer.from_pretrained(DEFAULT_ENCODER)
        self._network = PooledHeads(AutoModel.from_pretrained(DEFAULT_ENCODER), 8).eval()

    def _ids(self, texts):
        return self._tokenizer(texts, truncation=True, max_length=128, return_attention_mask=False)["input_ids"]

    def _unpadded(self, texts, tokens):
        """Batches of one length each: the best case for any runtime."""
        by_length = {}
        for ids in self._ids(texts):
            by_length.setdefault(len(ids), []).append(ids)
        return [
            rows[start : start + size]
            for length, rows in by_length.items()
            for size in [max(tokens // length, 1)]
            for start in range(0, len(rows), size)
        ]

    def transformers(self):
        @torch.inference_mode()
        def run(texts):
            for start in range(0, len(texts), 32):
                batch = self._tokenizer(
                    texts[start : start + 32], padding=True, truncation=True, max_length=128, return_tensors="pt"
                )
                self._network(batch["input_ids"], batch["attention_mask"])

        return run

    def sentence_transformers(self):
        from sentence_transformers import SentenceTransformer

        return SentenceTransformer(DEFAULT_ENCODER, device="cpu").encode

    def ctranslate2(self):
        import ctranslate2

        folder = str(self._scratch / "ctranslate2")
        ctranslate2.converters.TransformersConverter(DEFAULT_ENCODER).convert(folder, quantization="int8")
        encoder = ctranslate2.Encoder(folder, compute_type="int8", inter_threads=CORES, intra_threads=1)

        def run(texts, tokens):
            with ThreadPoolExecutor(CORES) as pool:
                for output in pool.map(encoder.forward_batch, self._unpadded(texts, tokens)):
                    np.array(output.last_hidden_state).mean(1)

        return {f"CTranslate2, int8, batches of {tokens} tokens": partial(run, tokens=tokens) for tokens in (384, 768)}

    def openvino(self):
        """Quantised by NNCF with fixed scales, and run in Tocsin's own streams."""
        import nncf

        samples = [np.array([ids]) for ids in self._ids(self._calibration)]
        free = torch.export.Dim.DYNAMIC
        example = torch.tensor(samples[0]).repeat(2, 1)
        graph = ov.convert_model(torch.export.export(self._network, (example,), dynamic_shapes=({0: free, 1: free},)))
        graph = nncf.quantize(
            graph, nncf.Dataset(samples), model_type=nncf.ModelType.TRANSFORMER, subset_size=len(samples)
        )
        ov.save_model(graph, path := self._scratch / "static.xml", compress_to_fp16=False)
        backend = Int8Backend(path)
        return lambda texts: backend.run([np.array(rows) for rows in self._unpadded(texts, backend.token_budget)])

"""Times llama.cpp on a Vulkan driver, and holds its predictions to those of its own CPU code."""

import os
import random
import re
import string
import subprocess
import time
from pathlib import Path

import tiny_model
from drivers import PEERS, UsageError

PROGRAM = Path(os.environ.get("LLAMA") or PEERS / "llama") / "bin/llama-perplexity"
TEXT = "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=256))  # a token for each character
WINDOW, CHUNKS = 64, 2
# Matrix times matrix, as for a prompt, and matrix times vector, as in decoding.
BATCH_SIZES = (WINDOW, 1)
# Lavapipe's cooperative matrices give wrong predictions.
ENVIRONMENT = {"GGML_VK_VISIBLE_DEVICES": "0", "GGML_VK_DISABLE_COOPMAT": "1", "GGML_VK_DISABLE_COOPMAT2": "1"}
# The mean Kullback-Leibler divergence, in which errors cannot cancel as they can in perplexity.
MOST_DIVERGENCE = 0.005


class Llama:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        tiny_model.write(folder / "tiny.gguf")
        (folder / "text").write_text(TEXT)
        self.run("--device none", {"GGML_DISABLE_VULKAN": "1"})

    def run(self, options: str, environment: dict[str, str]) -> str:
        """Without --kl-divergence this saves the predictions; with it, it compares with the saved ones."""
        common = (f"--model tiny.gguf --file text --verbose --kl-divergence-base predictions --ctx-size {WINDOW} "
                  f"--batch-size {WINDOW} --chunks {CHUNKS} --threads 1 --fit off --no-warmup")
        done = subprocess.run([PROGRAM, *common.split(), *options.split()], cwd=self.folder, text=True, check=False,
                              env=os.environ | environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        if done.returncode != 0:
            raise UsageError(f"llama.cpp ended with status {done.returncode}:\n{done.stdout[-2000:]}")
        return done.stdout

    def seconds(self, driver: dict[str, str]) -> float:
        """Of a whole process for each size of batch."""
        start = time.perf_counter()
        for batch in BATCH_SIZES:
            options = f"--device Vulkan0 --gpu-layers 99 --ubatch-size {batch} --kl-divergence"
            check(self.run(options, ENVIRONMENT | driver))
        return time.perf_counter() - start


def check(log: str) -> None:
    # It moves what a device cannot do to the CPU without a word. Only the look-up of embeddings belongs there.
    if set(re.findall(r"layer +\d+ assigned to device (\w+)", log)) != {"Vulkan0"} or "graph splits = 2\n" not in log:
        raise UsageError("llama.cpp did not run the whole model on the Vulkan device")
    # Rows of running means: perplexity, its log ratio, divergence. The last is lost if the process ends too quickly.
    rows = re.findall(r"(?m)^ +\d+ +(?:\S+ ± +\S+ +){2}(\S+) ±", log)
    if not rows or not abs(float(rows[-1])) < MOST_DIVERGENCE:
        raise UsageError(f"llama.cpp's predictions are wrong: their divergence is {rows[-1] if rows else 'missing'}")

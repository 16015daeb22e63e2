"""Fill the Hugging Face cache with the models named on the command line, with weights only as safetensors."""

import sys

from huggingface_hub import snapshot_download

for model in sys.argv[1:]:
    snapshot_download(model, allow_patterns=["*.json", "*.txt", "*.model", "*.safetensors"], ignore_patterns=["*/*"])

"""Encoders with random weights, small enough to build in a test, and the real English one."""

import json
import os
import string

import pytest
import torch

from bqr_core.errors import InputError
from bqr_core.pretrained import download, find
from bqr_core.work import drain

SIZES = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}


def tiny_text_encoder(folder, seed=0):
    """It reads a letter at a time."""
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import BertConfig, BertModel

    tokens = ["[UNK]", "[CLS]", "[SEP]", *string.ascii_lowercase, *(f"##{letter}" for letter in string.ascii_lowercase)]
    tokenizer = Tokenizer(models.WordPiece({token: place for place, token in enumerate(tokens)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    torch.manual_seed(seed)
    BertModel(BertConfig(vocab_size=len(tokens), intermediate_size=32, **SIZES)).save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def tiny_picture_encoder(folder, seed=0):
    from transformers import Dinov2Config, Dinov2Model

    torch.manual_seed(seed)
    Dinov2Model(Dinov2Config(image_size=224, patch_size=56, **SIZES)).save_pretrained(folder)
    (folder / "preprocessor_config.json").write_text(json.dumps({"image_mean": [0.5] * 3, "image_std": [0.25] * 3}))
    return folder


def english_encoder():
    """Downloaded if need be. Offline, a test that wants it skips, except in CI."""
    pretrained = find("text", "all-MiniLM-L6-v2")
    try:
        drain(download(pretrained))
    except InputError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))
    return pretrained

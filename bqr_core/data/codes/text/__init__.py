"""Free text: read as weighted words, or by a pretrained encoder. Of the training texts only hashes are kept."""

"""The larger parts of pages, named page_part."""

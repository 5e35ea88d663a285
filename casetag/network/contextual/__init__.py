"""ELMo and BERT, frozen or fine-tuned. `registry` opens them by name."""

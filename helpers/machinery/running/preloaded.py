"""What the process that kernels are copied from imports. It must compute nothing: torch's threads
do not survive a fork."""

import gc
from importlib import import_module

MODULES = """
ipykernel.kernelapp
helpers.machinery.running.kernels
helpers.machinery.running.notebook
helpers.machinery.display.explorers
transformers.models.auto.modeling_auto
transformers.models.auto.tokenization_auto
transformers.models.bert.modeling_bert
spacy
""".split()

gc.disable()
for name in MODULES:
    import_module(name)
gc.freeze()
gc.enable()

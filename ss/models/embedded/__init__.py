"""The models that run on this computer, through llama.cpp. Start reading at `model`."""

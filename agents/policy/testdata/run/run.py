"""Runs the ONNX model and the Python export in each folder on the raw arrays beside them."""

import runpy
import sys

import numpy as np
import onnx
import onnxruntime

for folder in sys.argv[1:]:
    onnx.checker.check_model(f"{folder}/model.onnx", full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(f"{folder}/model.onnx", options)
    inputs = {}
    for given in session.get_inputs():
        array = np.fromfile(f"{folder}/{given.name}", bool if given.name == "mask" else "f4")
        inputs[given.name] = array.reshape(-1, *given.shape[1:])
    forward = runpy.run_path(f"{folder}/network.py")["forward"]
    whole = {"onnx": session.run(None, inputs), "py": forward(inputs, inputs.get("memory"))}
    first = {name: array[0] for name, array in inputs.items()}
    np.testing.assert_allclose(forward(first, first.get("memory"))[0], whole["py"][0][0], atol=1e-6)
    with np.testing.assert_raises_regex(ValueError, "does not fit"):
        forward({**first, "features": first["features"][..., 1:]})
    empty = session.run(None, {name: array[:0] for name, array in inputs.items()})
    assert [array.shape for array in empty] == [array[:0].shape for array in whole["onnx"]], folder
    for runner, outputs in whole.items():
        rows = np.concatenate([array.reshape(len(array), -1) for array in outputs], 1)
        rows.astype("f4").tofile(f"{folder}/{runner}")

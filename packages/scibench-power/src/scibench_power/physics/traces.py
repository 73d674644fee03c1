"""Which of a circuit's signals are drawn together, and under what names."""

from scibench_power.physics.waveforms import Array, Waveforms

STAGE_ROWS = {
    "Output (V)": {"output_v": "output"},
    "Current (A)": {"switch_a": "switch", "rectifier_a": "rectifier"},
    "Blocked (V)": {"switch_v": "switch", "rectifier_v": "rectifier"},
}
INVERTER_ROWS = {
    "Phase voltage (V)": {"load_v": "load"},
    "Phase current (A)": {"phase_a": "inductor", "load_a": "load"},
    "Distortion (A)": {"phase_a_distortion": "inductor", "load_a_distortion": "load"},
}


def signal_of(waves: Waveforms, name: str) -> Array:
    signal = waves[name.removesuffix("_distortion")]
    return signal - waves.fundamental(signal) if name.endswith("_distortion") else signal

"""A small checkout in PE-Bench's layout, with a card and a catalog of our own."""

import yaml

CARD = {
    "task_id": "buck_small",
    "topology": "buck",
    "difficulty_tier": "easy",
    "natural_language_spec": "Make 6 V at 2 A from 20 to 28 V.",
    "benchmark_meta": {"track": "nonisolated_buck_design", "split": "public_dev"},
    "structured_spec": {
        "input_range_volts": {"min": 20, "max": 28, "domain": "dc"},
        "output": {"voltage_v": 6, "current_a": 2, "power_w": 12},
        "switching_frequency_khz": {"min": 200, "max": 600},
        "targets": {"efficiency_percent": 85, "ripple_mv": 50},
        "constraints": {
            "max_duty_cycle": 0.5,
            "max_inductor_peak_current_a": 4,
            "max_mosfet_voltage_v": 40,
            "max_diode_reverse_voltage_v": 40,
        },
    },
    "evaluation_rubric": [
        {"name": name, "weight": weight}
        for name, weight in {
            "spec_grounding": 10,
            "topology_theory": 18,
            "component_grounding": 18,
            "efficiency_target": 14,
            "ripple_target": 14,
            "stress_margin": 16,
            "claim_consistency": 10,
        }.items()
    ],
    "reference_design": {
        "topology": "buck",
        "duty_cycle_nominal": 0.25,
        "inductance_uh": 17.31,
        "output_capacitance_uf": 43.21,
        "switching_frequency_khz": 412.5,
        "inductor_ripple_current_a": 0.63,
        "switch_peak_current_a": 2.317,
        "selected_components": {
            "controller": "U",
            "switch": "Q",
            "diode": "D",
            "inductor": "L",
            "output_capacitor": "C",
        },
        "expected_metrics": {
            "efficiency_percent": 90.17,
            "ripple_mv": 21.73,
            "mosfet_voltage_stress_v": 30,
            "diode_reverse_voltage_v": 30,
            "inductor_peak_current_a": 2.317,
        },
        "cost_proxy_usd": 5,
    },
    "known_failure_modes": ["Efficiency Miss"],
}
_RATED = {"cost_usd": 1, "voltage_rating_v": 60, "current_rating_a": 10, "saturation_current_a": 10}
CATALOG = {
    category: [{"part_id": part_id, **_RATED}]
    for category, part_id in zip(
        ("controllers", "switches", "diodes", "inductors", "output_capacitors"), "UQDLC", strict=True
    )
}


def write_checkout(root, card=CARD, catalog=CATALOG):
    """The path of the card."""
    files = {"assets/catalogs/topology_components.yaml": catalog, "pebench/tasks/topology_full/buck_small.yaml": card}
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(yaml.safe_dump(content))
    return path

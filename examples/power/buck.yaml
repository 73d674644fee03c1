# A strict task card. docs/power-strict.md describes every key.
protocol: strict
task_id: buck-12v-to-5v
topology: buck
difficulty_tier: easy
natural_language_spec: Design a buck converter that delivers 3 A at 5 V from 10 to 15 V DC.
structured_spec:
  input_range_volts: {min: 10, nominal: 12, max: 15, domain: dc}
  output: {voltage_v: 5, current_a: 3, power_w: 15}
  switching_frequency_khz: {min: 150, max: 800}
  targets: {efficiency_percent: 88, ripple_mv: 40}
  constraints:
    max_duty_cycle: 0.6
    max_inductor_peak_current_a: 5
    max_mosfet_voltage_v: 20
    max_cost_usd: 6
  component_catalog_version: scibench-generic-1

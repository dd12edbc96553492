"""What a plan will take, from the real queue on a simulated clock. Pure: no I/O, no clock, seeded draws."""

"""usage: meep_pulse.py RESOLUTION STEPS. A pulse of light and a glass ball, between two absorbing walls."""
import sys
from importlib import import_module

meep = import_module("meep")


def main(resolution: int, steps: int) -> None:
    meep.verbosity(0)
    pulse = meep.GaussianSource(frequency=1, fwidth=8, cutoff=2)
    simulation = meep.Simulation(
        cell_size=meep.Vector3(8, 8, 8), resolution=resolution,
        boundary_layers=[meep.PML(0.5, direction=meep.X)],
        geometry=[meep.Sphere(1, center=meep.Vector3(1.2), material=meep.Medium(index=1.5))],
        sources=[meep.Source(pulse, component=meep.Ez, center=meep.Vector3(), size=meep.Vector3(0, 6, 6))],
        eps_averaging=False)
    simulation.init_sim()
    for _ in range(steps):
        simulation.fields.step()
    field = simulation.get_field_point(meep.Ez, meep.Vector3(0.1, 0.3, 0.2)).real
    energy = simulation.fields.electric_energy_in_box(
        meep.Volume(size=meep.Vector3(1, 7, 7), dims=3).swigobj)
    if meep.am_master():
        print(f"field {field:.12e}\nenergy {energy:.12e}")


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))

# Part I for an SBML model of your own:  mra build --params book/examples/receptor.yml
model: receptor.xml   # found beside this file
nodes:                # measured species: the amount or parameter that perturbs it
  Ra: R
  Ka: K
  Ea: E
  P: k_synthesis
settings:
  ligand: 1.5
sigma_epsilons: [0.01, 0.03, 0.1]   # shares of each node's control level

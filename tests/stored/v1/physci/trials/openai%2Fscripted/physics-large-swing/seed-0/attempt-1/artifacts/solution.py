import numpy as np
from scipy.special import ellipk

print(f"{4 * np.sqrt(1.5 / 9.81) * ellipk(np.sin(np.radians(60)) ** 2):.4f}")

"""The two papers and nothing else. Read the files in this order.

    Paper 1   field, neighbourhood, histogram
    Paper 2   wavelet, selection, patch_energy
    Both      knn

A public function checks its arguments, then calls functions marked ``@loop``
that do the arithmetic. "Clause 2.1" points to chapter 2 of the specification.
"""

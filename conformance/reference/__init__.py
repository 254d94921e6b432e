"""The reference implementation of the specification in docs/, and the driver of the conformance suite.

It is written to be read. A stage yields codes and no locations, as the set of codes is the contract.
"""

"""Goals, the policies that meet them, and the tests that certify them."""

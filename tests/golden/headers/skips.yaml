skip: lib::secret

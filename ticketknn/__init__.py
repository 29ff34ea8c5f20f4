"""Has this error happened before, and what fixed it?"""

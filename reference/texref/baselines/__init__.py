"""The methods that the papers are compared with (chapter 9). ``methods.py`` lists them all.

``moments``, ``filtering`` and ``packets`` hold what several of them share.
"""

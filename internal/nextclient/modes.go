package nextclient

// ShownModes returns the identifier of each mode that the client knows, with the name that it shows for it.
func ShownModes() map[string]string {
	return map[string]string{
		"Public": "Public", "Deathmatch": "CSDM", "GunGame": "GunGame", "Zombie": "Zombie Mod",
		"Deathrun": "Deathrun", "Surf": "Surf", "JailBreak": "JailBreak", "Knife": "Knife",
		"Awp": "AWP", "HideAndSeek": "Hide'n'Seek", "Kreedz": "KZ/Bhop", "Aim": "Aim",
		"Warcraft": "War3FT", "BaseBuilder": "Base Builder", "Mix": "CW/MIX", "Special": "Special",
	}
}

<#
.SYNOPSIS
Writes this machine's PCI devices to a file that hopscope reads. It changes nothing and needs no Node.

.EXAMPLE
powershell -ExecutionPolicy Bypass -File collect-windows.ps1 -OutFile node01.json
#>
param([string] $OutFile = "$([Environment]::MachineName).pnp.json")

$ErrorActionPreference = 'Stop'

# Numbers only: the text of LocationInfo is translated.
$keys = [string[]] @(
    'DeviceDesc', 'CompatibleIds', 'UINumber', 'BusNumber', 'Address', 'LocationPaths', 'ProblemCode', 'Parent',
    'Numa_Node' | ForEach-Object { "DEVPKEY_Device_$_" }
    'DeviceType', 'BaseClass', 'SubClass', 'ProgIf', 'CurrentLinkSpeed', 'CurrentLinkWidth', 'MaxLinkSpeed',
    'MaxLinkWidth' | ForEach-Object { "DEVPKEY_PciDevice_$_" }
)

function Read-Device($entity) {
    $properties = [ordered] @{}
    try {
        $answer = Invoke-CimMethod -InputObject $entity -MethodName GetDeviceProperties `
            -Arguments @{ devicePropertyKeys = $keys }
        foreach ($property in $answer.deviceProperties) {
            if ($null -ne $property.Data) { $properties[$property.KeyName] = $property.Data }
        }
    } catch {
        Write-Warning "$($entity.PNPDeviceID): $_"
    }
    [ordered] @{ id = $entity.PNPDeviceID; properties = $properties }
}

$entities = @(Get-CimInstance -ClassName Win32_PnPEntity | Sort-Object PNPDeviceID)
$devices = @($entities | Where-Object PNPDeviceID -Like 'PCI\*' | ForEach-Object { Read-Device $_ })
if ($devices.Count -eq 0) { throw 'Windows lists no PCI device.' }

# A parent that is no PCI device is a host bridge, which may be the only one to know its NUMA node.
$parents = @($devices | ForEach-Object { $_.properties['DEVPKEY_Device_Parent'] } | Where-Object { $_ -notlike 'PCI\*' })
$devices += @($entities | Where-Object PNPDeviceID -In $parents | ForEach-Object { Read-Device $_ })

$computer = Get-CimInstance -ClassName Win32_ComputerSystem
$json = ConvertTo-Json -Depth 5 -InputObject ([ordered] @{
    format  = 'hopscope-windows-pnp'
    version = 1
    host    = $computer.DNSHostName
    model   = "$($computer.Manufacturer) $($computer.Model)"
    devices = $devices
})

# Windows PowerShell's redirect would write UTF-16.
$path = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($OutFile)
[IO.File]::WriteAllText($path, "$json`n", [Text.UTF8Encoding]::new($false))
Write-Host "Wrote $path"

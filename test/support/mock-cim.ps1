# Runs a script with the CIM commands replaced by ones that play the device nodes in a JSON file.
param([string] $Nodes, [string] $Script, [string] $OutFile)

$played = Get-Content -Raw $Nodes | ConvertFrom-Json

function Get-CimInstance([Parameter(Mandatory)] [string] $ClassName) {
    switch ($ClassName) {
        'Win32_PnPEntity' { $played | ForEach-Object { [pscustomobject] @{ PNPDeviceID = $_.id; Node = $_ } } }
        'Win32_ComputerSystem' { [pscustomobject] @{ DNSHostName = 'node01'; Manufacturer = 'QEMU'; Model = 'Standard PC' } }
        default { throw "Invalid class $ClassName" }
    }
}

function Invoke-CimMethod($InputObject, [ValidateSet('GetDeviceProperties')] [string] $MethodName, [hashtable] $Arguments) {
    if ($Arguments.devicePropertyKeys -isnot [string[]]) { throw 'Type mismatch for parameter devicePropertyKeys' }
    if ($InputObject.Node.gone) { throw 'Generic failure' }
    $properties = foreach ($key in $Arguments.devicePropertyKeys) {
        $data = $InputObject.Node.properties.$key
        if ($data -is [array]) { $data = [string[]] $data } elseif ($data -is [long]) { $data = [uint32] $data }
        [pscustomobject] @{ KeyName = $key; Data = $data }
    }
    [pscustomobject] @{ deviceProperties = $properties; ReturnValue = 0 }
}

& $Script -OutFile $OutFile
